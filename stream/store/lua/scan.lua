#!lua flags=no-writes
-- One step of a scan for the grams that may be at a floor. Gives their names and records, and
-- the horizons.
-- ARGV[2]: the cursor.  ARGV[3], ARGV[4]: the floor, and the floor of written forms.

local least, least_written = tonumber(ARGV[3]), tonumber(ARGV[4])
local cursor, fields = walk(1000)
local names, found = {}, {}
for i = 1, #fields, 2 do
  if may_reach(fields[i], fields[i + 1], least, least_written) then
    names[#names + 1], found[#found + 1] = fields[i], fields[i + 1]
  end
end
return {cursor, #fields / 2, {cmsgpack.pack(names), found, horizon}}
