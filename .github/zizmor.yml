rules:
  unpinned-uses:
    config:
      policies:
        # GitHub runs the job anyway, so its own actions may follow a tag.
        actions/*: ref-pin
        "*": hash-pin
