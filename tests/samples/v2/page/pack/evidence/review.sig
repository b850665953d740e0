{
  "payloadType": "application/vnd.in-toto+json",
  "payload": "eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoiam91cm5hbCIsImRpZ2VzdCI6eyJzaGEyNTYiOiJlNzNmYmY3ZjQ4ZGNiYmFiMTAzZWMyZmI5Njg2ZmY4NjU5NGY4YTk1YTA3OTA1YTQ2Y2YxZTc1YzI4NDQxYjQ3In19XSwicHJlZGljYXRlVHlwZSI6InVybjphc3NpemU6am91cm5hbC1zZWFsOnYxIiwicHJlZGljYXRlIjp7ImJ5dGVzIjo0MzYwfX0=",
  "signatures": [
    {
      "keyid": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDBLVvL39phCm+htWuBmGqERqEMvKd7o4AVWyP1qsTG6",
      "sig": "MeuRV+yWLjAoj3oLz5Z+J9m+hCFYI2LGS3FELIZME39bPKQUI2v6A01eSkLXqmd/CbrgnL/Xh0aghunHlkbeCw=="
    }
  ]
}
