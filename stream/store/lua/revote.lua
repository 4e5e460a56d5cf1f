#!lua flags=allow-oom
-- Takes votes back, or moves them to an earlier tick. Returns how many it took back.
--
-- ARGV[2]: grams, and each one's number of changes.
-- ARGV[3]: for each change, the tick that the vote must still have (0: any), its voter, and its
-- new tick (0: none).

local names, sizes = cmsgpack.unpack(ARGV[2])
local at, removed = 1, 0

local function changed(votes, from, voter, to, changes)
  local found = find_vote(votes, voter)
  local tick = found and read('>I4', votes, found)
  if not found or from ~= 0 and from ~= tick then return votes end
  tally(changes, tick, -1)
  if to == 0 then
    removed = removed + 1
    return without_vote(votes, found)
  end
  tally(changes, to, 1)
  return without_vote(votes, found) .. pack('>I4', to) .. voter
end

for i, name in ipairs(names) do
  local stored = call('HGET', GRAMS, name) or ''
  local record, changes, large = stored, {}, stored ~= '' and is_large(stored)
  for _ = 1, sizes[i] do
    local from, voter, to
    from, voter, to, at = read('>I4c6I4', ARGV[3], at)
    if large then
      local page_name = page_at(name, read('>I3', voter), page_layout(page_count_of(record)))
      local page = changed(load_page(page_name), from, voter, to, changes)
      pages[page_name] = page ~= '' and page
    else
      record = changed(record, from, voter, to, changes)
    end
  end
  if large then
    local voters
    record, voters = retallied(record, changes, true)
    if voters == 0 then
      for _, page_name in ipairs(page_names_of(name, record)) do pages[page_name] = false end
      record = ''
    end
  end
  if record ~= stored then
    records[name] = record ~= '' and record
    publish(name, stored)
  end
end
finish()
return removed
