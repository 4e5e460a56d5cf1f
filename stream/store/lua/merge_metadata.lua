#!lua flags=allow-oom
-- Keeps, of each entry, the version with the highest stamp.
-- ARGV[1]: a new version mark for the whole set. Then a name and an entry, repeated.

local RECORDS = KEYS[1]
for i = 2, #ARGV, 2 do
  local old = redis.call('HGET', RECORDS, ARGV[i])
  if not old or cjson.decode(old).stamp < cjson.decode(ARGV[i + 1]).stamp then
    redis.call('HSET', RECORDS, ARGV[i], ARGV[i + 1])
  end
end
redis.call('HSET', RECORDS, 'version', ARGV[1])
return 1
