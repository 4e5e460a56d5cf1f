#!lua flags=allow-oom
-- Deletes generation ARGV[1] from a shard, and from its fence's list. A late writer lists it again.

redis.call('UNLINK', unpack(KEYS, 1, 4))
return redis.call('HDEL', KEYS[5], ARGV[1])
