#!lua flags=allow-oom
-- One step of a scan for the grams at or over a floor.
-- ARGV[2]: the cursor.  ARGV[3], ARGV[4]: the floor, and the floor of written forms.

local least, least_written = tonumber(ARGV[3]), tonumber(ARGV[4])
local fewest = math.min(least_written, written_floor)
local cursor, fields = unpack(call('HSCAN', GRAMS, ARGV[2], 'COUNT', 1000))
for i = 1, #fields, 2 do
  local name, record = fields[i], fields[i + 1]
  local is_hidden = #record % VOTE == 0
  if not is_hidden or #record / VOTE >= fewest then
    -- A reader has just lowered the floor, and will follow this gram from now on.
    local now_shown = is_hidden and #record / VOTE >= floor_of(name)
    if now_shown then renew(name, record) else measure(record) end
    local needed = byte(name, 1) == WRITTEN_KIND and least_written or least
    if counts[WINDOWS] >= needed then publish(name) end
  end
end
-- These go to the caller, not to the feed.
published_n = 0
finish()
return {cursor, #fields / 2, cmsgpack.pack(published)}
