#!lua flags=allow-oom
-- One step of a scan that removes a voter's votes. ARGV[2]: the cursor. ARGV[3]: the voter.

local voter, removed = ARGV[3], 0
local cursor, fields = unpack(call('HSCAN', GRAMS, ARGV[2], 'COUNT', 500))
for i = 1, #fields, 2 do
  local name, record = fields[i], fields[i + 1]
  if #record % 2 == 1 then
    local own_page = page_of(name, read('>I3', voter), page_count_of(record))
    local page = load_page(own_page)
    local found = page and find_vote(page, 0, voter)
    if found then
      local tick = read('>I4', page, found)
      pages[own_page] = #page > VOTE and sub(page, 1, found - 1) .. sub(page, found + VOTE)
      if tick >= oldest_alive then
        tick = step_start[tick]
        renew(name, retally(record, {[tick] = -1}, tick))
        publish(name)
        removed = removed + 1
      end
    end
  else
    local found = find_vote(record, #record % VOTE, voter)
    if found then
      if renew(name, sub(record, 1, found - 1) .. sub(record, found + VOTE)) then publish(name) end
      removed = removed + 1
    end
  end
end
finish()
return {cursor, #fields / 2, removed}
