CREATE TABLE riders (id serial PRIMARY KEY, verified_email text NOT NULL);
CREATE TABLE rides (id serial PRIMARY KEY, rider_id int NOT NULL, bicycle_id int NOT NULL, ended timestamptz);
CREATE TABLE charges (id serial PRIMARY KEY, rider_id int NOT NULL, cents int NOT NULL);
