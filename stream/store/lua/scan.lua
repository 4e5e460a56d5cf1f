#!lua flags=no-writes
-- One step of a scan for the grams that may be at a floor. Gives their names and records, and
-- the horizons.
-- ARGV[2]: the cursor.  ARGV[3]: the floor.

local least = tonumber(ARGV[3])
local cursor, fields = walk(1000)
local names, found = {}, {}
for i = 1, #fields, 2 do
  if may_reach(fields[i], fields[i + 1], least) then
    names[#names + 1], found[#found + 1] = fields[i], fields[i + 1]
  end
end
return {cursor, {cmsgpack.pack(names), found, shown_horizon}}
