#!lua
-- Renews or takes a place for each variant, while there are places. Returns those that have one.
-- ARGV[1]: the number of places. ARGV[2]: seconds that a place is held. Then the variants.

local PLACES = KEYS[1]
local now = tonumber(redis.call('TIME')[1])
redis.call('ZREMRANGEBYSCORE', PLACES, '-inf', now)
local admitted = {}
for i = 3, #ARGV do
  if redis.call('ZSCORE', PLACES, ARGV[i]) or redis.call('ZCARD', PLACES) < tonumber(ARGV[1]) then
    redis.call('ZADD', PLACES, now + ARGV[2], ARGV[i])
    admitted[#admitted + 1] = ARGV[i]
  end
end
redis.call('EXPIRE', PLACES, ARGV[2])
return admitted
