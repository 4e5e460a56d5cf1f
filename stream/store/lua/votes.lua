#!lua flags=no-writes
-- One step of a walk over every vote. Gives the grams' names, their numbers of votes, and the
-- votes as cells. ARGV[2]: the cursor.

local cursor, fields = walk(500)
local names, sizes, cells = {}, {}, {}
for i = 1, #fields, 2 do
  local name, votes = fields[i], fields[i + 1]
  if is_large(votes) then
    local own = {}
    for n, page_name in ipairs(page_names_of(name, votes)) do
      own[n] = call('HGET', PAGES, page_name) or ''
    end
    votes = table.concat(own)
  end
  local n = (i + 1) / 2
  names[n], sizes[n], cells[n] = name, #votes / CELL, votes
end
return {cursor, {cmsgpack.pack({names, sizes}), table.concat(cells)}}
