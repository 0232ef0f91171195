CREATE TABLE users (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  email text NOT NULL,
  -- Purge calls name people by this.
  handle text NOT NULL UNIQUE
);

CREATE TABLE orders (
  user_id bigint NOT NULL REFERENCES users ON DELETE CASCADE,
  item text NOT NULL
);
