#!lua
-- Casts a few hundred votes. Returns 0, and writes nothing, if earlier votes may be missing.
--
-- ARGV[2]: grams, and each one's number of votes.  ARGV[3]: the votes.
-- ARGV[4]: the writer's link (see writer.py).       ARGV[5]: checkpoints to save.

local writer, previous_mark, mark, starts = cmsgpack.unpack(ARGV[4])
if writer then
  if previous_mark then
    if call('HGET', STATE, writer) ~= previous_mark then return 0 end
  else
    for source, offset in pairs(starts) do
      if (tonumber(call('HGET', STATE, 'offset:' .. source)) or 0) < offset then return 0 end
    end
  end
end

local names, sizes = cmsgpack.unpack(ARGV[2])
local votes = ARGV[3]

local function vote_small(name, record, first, last)
  local before, head = record, #record % VOTE
  for at = first, last, VOTE do
    local tick, voter = read('>I4c6', votes, at)
    local counted = tick >= oldest_alive
    local found = counted and #record > head and find_vote(record, head, voter)
    if found then
      counted = read('>I4', record, found) < tick
      if counted then record = sub(record, 1, found - 1) .. sub(record, found + VOTE) end
    end
    if counted then
      if tick > newest then newest = tick end
      local vote, size = sub(votes, at, at + VOTE - 1), #record
      if size == head or read('>I4', record, size - VOTE + 1) <= tick then
        record = record .. vote
      else
        local cut = head + VOTE * cells_before(record, head, VOTE, (size - head) / VOTE, tick)
        record = sub(record, 1, cut) .. vote .. sub(record, cut + 1)
      end
    end
  end
  if record == before then return end
  local cast = #record / VOTE
  if head == 0 and (cast < written_floor or cast < floor_of(name)) then
    save(name, record)
  elseif renew(name, record) then
    publish(name)
  end
end

local function make_large(name, record)
  local changes, head = {}, #record % VOTE
  for at = head + 1, #record, VOTE do
    local tick = step_start[read('>I4', record, at)]
    changes[tick] = (changes[tick] or 0) + 1
  end
  pages[pack(PAGE_NAME, name, 0)] = #record > head and sub(record, head + 1)
  local due = head > 0 and read('>I4', record) or NEVER
  return retally(pack('>I4I4BI4', due, 1, 0, 0), changes, 0)
end

-- The names of the large grams' votes' pages, in the order of the votes.
local own_pages, own_pages_n, own_pages_used = {}, 0, 0

local function vote_large(record, first, last)
  local changes, earliest, n = {}, NEVER, own_pages_used
  for at = first, last, VOTE do
    n = n + 1
    local tick, voter = read('>I4c6', votes, at)
    if tick >= oldest_alive then
      local own_page = own_pages[n]
      local page = pages[own_page] or ''
      local found = find_vote(page, 0, voter)
      local old_tick = found and read('>I4', page, found) or -1
      if old_tick < tick then
        local vote = sub(votes, at, at + VOTE - 1)
        if found then
          pages[own_page] = sub(page, 1, found - 1) .. sub(page, found + VOTE) .. vote
        else
          pages[own_page] = page .. vote
        end
        if tick > newest then newest = tick end
        tick = step_start[tick]
        changes[tick] = (changes[tick] or 0) + 1
        if old_tick >= oldest_alive then
          tick = step_start[old_tick]
          changes[tick] = (changes[tick] or 0) - 1
        end
        if tick < earliest then earliest = tick end
      end
    end
  end
  own_pages_used = n
  return earliest < NEVER and retally(record, changes, earliest)
end

local function add_pages(name, record, page_count)
  local voters = total_after(record, (#record - LARGE_HEAD) / TOTAL) - total_after(record, 0)
  if voters <= page_count * VOTES_PER_PAGE then return record end
  while voters > page_count * VOTES_PER_PAGE do
    add_page(name, page_count)
    page_count = page_count + 1
  end
  return sub(record, 1, 4) .. pack('>I4', page_count) .. sub(record, 9)
end

-- 1. Read the records, and then in one call every page that a vote will need.
local records = names[1] and call('HMGET', GRAMS, unpack(names)) or {}
local large, wanted, wanted_n, first = {}, {}, 0, 1
for i = 1, #names do
  local name, record, last = names[i], records[i] or '', first + (sizes[i] - 1) * VOTE
  local was_large = #record % 2 == 1
  if not was_large and #record / VOTE + sizes[i] < MOST_SMALL_VOTES + 1 then
    vote_small(name, record, first, last)
  else
    if not was_large then record = make_large(name, record) end
    local page_count, span = page_count_of(record)
    for at = first, last, VOTE do
      local own_page = page_of(name, read('>I3', votes, at + 4), page_count, span)
      own_pages_n = own_pages_n + 1
      own_pages[own_pages_n] = own_page
      if pages[own_page] == nil then
        wanted_n = wanted_n + 1
        wanted[wanted_n], pages[own_page] = own_page, false
      end
    end
    large[#large + 1] = {name, record, first, last, page_count, was_large}
  end
  first = last + VOTE
end
if wanted_n > 0 then
  local found = call('HMGET', PAGES, unpack(wanted))
  for i = 1, wanted_n do pages[wanted[i]] = found[i] end
end

-- 2. Vote for the large grams.
for i = 1, #large do
  local name, record, first_vote, last_vote, page_count, was_large = unpack(large[i])
  local changed = vote_large(record, first_vote, last_vote)
  if changed or not was_large then
    renew(name, add_pages(name, changed or record, page_count))
    publish(name)
  end
end

-- 3. Write the votes, the checkpoints and the writer's mark, all or none.
finish()
if newest ~= tonumber(state[5]) then call('HSET', STATE, 'newest', newest) end
for _, checkpoint in ipairs(cmsgpack.unpack(ARGV[5])) do
  local source, offset, text = unpack(checkpoint)
  if offset >= (tonumber(call('HGET', STATE, 'offset:' .. source)) or 0) then
    call('HSET', STATE, 'offset:' .. source, offset, 'checkpoint:' .. source, text)
  end
end
if writer then call('HSET', STATE, writer, mark) end
return 1
