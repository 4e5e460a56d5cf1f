#!lua flags=no-writes
-- One step of a scan for the grams that may be at a floor. Gives their names and records, and
-- the horizons.
-- ARGV[2]: the cursor.  ARGV[3]: the floor.

local PICK_KIND = string.byte('p')

local least = tonumber(ARGV[3])
local cursor, fields = walk(1000)
local names, found = {}, {}
for i = 1, #fields, 2 do
  local name, record = fields[i], fields[i + 1]
  -- It takes a count to be sure, since some votes may be dead.
  if (#record / CELL >= least or is_large(record)) and name:byte() ~= PICK_KIND then
    names[#names + 1], found[#found + 1] = name, record
  end
end
return {cursor, {names, found, shown_horizon}}
