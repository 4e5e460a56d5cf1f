"""The Redis and the Kafka broker that start when no address is given."""
