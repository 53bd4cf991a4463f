"""Where the exchange's state is kept: the journal and views in Redis, the tables in SQL."""
