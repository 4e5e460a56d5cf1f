#!lua flags=allow-oom
-- One step of a scan that removes a voter's votes. ARGV[2]: the cursor. ARGV[3]: the voter.

local voter, removed = ARGV[3], 0
local place = read('>I3', voter)

local function remove_from_large(name, record)
  local page_name = page_at(name, place, page_layout(page_count_of(record)))
  local page = load_page(page_name)
  local found = find_vote(page, voter)
  if not found then return false end
  pages[page_name] = #page > CELL and without_vote(page, found)
  local changes = {}
  tally(changes, read('>I4', page, found), -1)
  local left, voters = retallied(record, changes, true)
  records[name] = voters > 0 and left
  return true
end

local function remove_from_small(name, record)
  local found = find_vote(record, voter)
  if found then records[name] = #record > CELL and without_vote(record, found) end
  return found
end

local cursor, fields = walk(500)
for i = 1, #fields, 2 do
  local name, record = fields[i], fields[i + 1]
  if (is_large(record) and remove_from_large or remove_from_small)(name, record) then
    publish(name, record)
    removed = removed + 1
  end
end
finish()
return {cursor, #fields / 2, removed}
