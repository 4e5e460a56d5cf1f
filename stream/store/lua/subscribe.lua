#!lua flags=allow-oom
-- Makes the feed carry every gram at or over the floor in ARGV[2], for ARGV[3] ms at least, and
-- returns its latest change. With ARGV[4], it only renews what a reader has asked for already.

local wanted, kept_ms, renews = tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
if renews and not (floor and floor <= wanted) then return last_change end

local asked_ms = tonumber(call('HGET', STATE, 'floor_asked')) or 0
if floor and floor < wanted then
  if math.abs(now_ms - asked_ms) < kept_ms then return last_change end
  -- A reader with the lower floor may only have stalled.
  end_feed()
end
-- A writer leaves grams out of the feed by the floor that it was told.
if floor ~= wanted then end_lease() end
list_generation()
call('HSET', STATE, 'floor', wanted, 'floor_asked', now_ms)
return last_change
