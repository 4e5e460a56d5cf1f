#!lua flags=allow-oom
-- One step of a scan that removes a voter's votes. ARGV[2]: the cursor. ARGV[3]: the voter.

local voter, removed = ARGV[3], 0
local cursor, fields = unpack(call('HSCAN', GRAMS, ARGV[2], 'COUNT', 500))
for i = 1, #fields, 2 do
  local name, record = fields[i], fields[i + 1]
  if is_large(record) then
    local page_count = read('>I4', record, 6)
    local number = page_number(read('>I3', voter), page_count, power_of_two_from(page_count))
    local own_page = page_name(name, number)
    local page = load_page(own_page)
    local found = page and find_vote(page, 0, voter)
    if found then
      local tick = read('>I4', page, found)
      save_page(own_page, sub(page, 1, found - 1) .. sub(page, found + VOTE))
      if tick >= oldest_alive then
        tick = step_start(tick)
        renew(name, retally(record, {[tick] = -1}, tick), false)
        removed = removed + 1
      end
    end
  else
    local found = find_vote(record, SMALL_HEAD, voter)
    if found then
      -- Turning it into a dead vote at the front lets it leave as any expired vote does.
      renew(name, sub(record, 1, SMALL_HEAD) .. pack('>I4', 0) .. voter
        .. sub(record, SMALL_HEAD + 1, found - 1) .. sub(record, found + VOTE), false)
      removed = removed + 1
    end
  end
end
finish()
return {cursor, #fields / 2, removed}
