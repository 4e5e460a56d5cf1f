#!lua
-- Renews or takes a place for each segment, while there are places. Returns those that have one.
-- ARGV[1]: the number of places. ARGV[2]: seconds that a place is held. Then the segments.

local SEGMENTS = KEYS[1]
local now = tonumber(redis.call('TIME')[1])
redis.call('ZREMRANGEBYSCORE', SEGMENTS, '-inf', now)
local admitted = {}
for i = 3, #ARGV do
  if redis.call('ZSCORE', SEGMENTS, ARGV[i]) or redis.call('ZCARD', SEGMENTS) < tonumber(ARGV[1]) then
    redis.call('ZADD', SEGMENTS, now + ARGV[2], ARGV[i])
    redis.call('EXPIRE', SEGMENTS, ARGV[2])
    admitted[#admitted + 1] = ARGV[i]
  end
end
return admitted
