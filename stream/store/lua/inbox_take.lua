#!lua flags=allow-oom
-- Takes or renews the lease on the inbox for reader ARGV[1], for ARGV[2] ms. If inbox ARGV[3] is
-- still the one here, deletes what lies before offset ARGV[4], and reads on from offset ARGV[5].
-- Returns nothing without the lease, or else: the inbox's name, its first offset, its end, posts.

local INBOX, LEASE = KEYS[1], KEYS[2]
local id, first, last = unpack(redis.call('HMGET', INBOX, 'id', 'first', 'end'))
first, last = tonumber(first) or 0, tonumber(last) or 0
-- A lease with longer to run than any is given was taken while the clock was ahead.
local holder = redis.call('PTTL', LEASE) <= 2 * ARGV[2] and redis.call('GET', LEASE)
if first == last or holder and holder ~= ARGV[1] then return {} end
redis.call('SET', LEASE, ARGV[1], 'PX', ARGV[2])
if id == ARGV[3] and tonumber(ARGV[4]) > last then
  -- Redis has gone back in time, so these offsets have been used before.
  id = id .. '+'
  redis.call('HSET', INBOX, 'id', id)
end
if id ~= ARGV[3] then return {id, first, last} end

while first < math.min(tonumber(ARGV[4]), last) do
  redis.call('HINCRBY', INBOX, 'bytes', -redis.call('HSTRLEN', INBOX, first))
  redis.call('HDEL', INBOX, first)
  first = redis.call('HINCRBY', INBOX, 'first', 1)
end
local reply, bytes = {id, first, last}, 0
for offset = math.max(first, tonumber(ARGV[5])), last - 1 do
  reply[#reply + 1] = redis.call('HGET', INBOX, offset)
  bytes = bytes + #reply[#reply]
  if bytes > 1000000 or #reply > 1000 then break end
end
return reply
