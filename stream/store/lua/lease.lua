#!lua flags=allow-oom
-- Gives a lease to ARGV[1] for ARGV[2] ms, or ends it if that is 0. Returns whether it is theirs.
-- ARGV[3]: 1 if they must hold it already.

local LEASE, ms = KEYS[1], tonumber(ARGV[2])
local holder = redis.call('GET', LEASE)
if holder ~= ARGV[1] then
  -- One that has longer to run than any is given was taken while the clock was ahead.
  if ARGV[3] == '1' or holder and redis.call('PTTL', LEASE) <= 2 * ms then return 0 end
end
if ms == 0 then redis.call('DEL', LEASE) else redis.call('SET', LEASE, ARGV[1], 'PX', ms) end
return 1
