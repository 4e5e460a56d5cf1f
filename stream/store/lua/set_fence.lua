#!lua flags=allow-oom
-- Sets fields of a shard's fence, even in a full Redis, where `forget` and `reset` must still work.

return redis.call('HSET', KEYS[1], unpack(ARGV))
