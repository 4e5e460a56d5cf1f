#!lua
-- Gives a writer the shard to itself, for one part (see writer.py). Returns TAKEN, the floor of the
-- feed and the horizons; or else why not.
--
-- ARGV[2]: the writer's fence, its link, the lease's name and length, and the part's newest tick.

local TAKEN, BUSY, FENCED, BROKEN = 0, 1, 2, 3
local LONGEST_LEASE_MS = 60000

local fence, writer, previous_mark, starts, lease, lease_ms, latest = cmsgpack.unpack(ARGV[2])

list_generation()
if fence and (call('HGET', FENCE, 'fence') or '') ~= fence then return {FENCED} end
if was_misled then
  finish()
  return {BROKEN}
end
if previous_mark then
  if call('HGET', STATE, writer) ~= previous_mark then return {BROKEN} end
else
  for source, offset in pairs(starts) do
    if (tonumber(call('HGET', STATE, 'offset:' .. source)) or 0) < offset then return {BROKEN} end
  end
end

local holder, ends_ms = unpack(call('HMGET', STATE, 'lease', 'lease_ends'))
if holder and holder ~= lease then
  -- One that has longer to run than any is given was taken while the clock was ahead.
  local left_ms = ends_ms - redis_ms
  if left_ms > 0 and left_ms <= LONGEST_LEASE_MS then return {BUSY} end
end
lease_ms = math.min(lease_ms, LONGEST_LEASE_MS)
call('HSET', STATE, 'lease', lease, 'lease_ends', redis_ms + lease_ms)
if latest > newest then call('HSET', STATE, 'newest', latest) end
finish(latest > 0)
return {TAKEN, floor or 2 ^ 32, horizon}
