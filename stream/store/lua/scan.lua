#!lua flags=no-writes
-- One step of a scan for the grams at or over a floor.
-- ARGV[2]: the cursor.  ARGV[3], ARGV[4]: the floor, and the floor of written forms.

floor, written_floor = tonumber(ARGV[3]), tonumber(ARGV[4])
local cursor, fields = unpack(call('HSCAN', GRAMS, ARGV[2], 'COUNT', 1000))
for i = 1, #fields, 2 do
  local name, record = fields[i], fields[i + 1]
  local large, needed = is_large(record), floor_of(name)
  if large or (#record - SMALL_HEAD) / VOTE >= needed then
    measure(record, large)
    if counts[WINDOWS] >= needed then publish(name) end
  end
end
return {cursor, #fields / 2, cmsgpack.pack(published)}
