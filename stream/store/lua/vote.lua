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
local EMPTY = pack('>BI4', 0, NEVER)

local function vote_small(name, record, first, last)
  local booked_due = read('>I4', record, 2)
  local before, due = record, booked_due
  for at = first, last, VOTE do
    local tick, voter = read('>I4c6', votes, at)
    local counted = tick >= oldest_alive
    local found = counted and find_vote(record, SMALL_HEAD, voter)
    if found then
      counted = read('>I4', record, found) < tick
      if counted then record = sub(record, 1, found - 1) .. sub(record, found + VOTE) end
    end
    if counted then
      local vote, size = sub(votes, at, at + VOTE - 1), #record
      if size == SMALL_HEAD or read('>I4', record, size - VOTE + 1) <= tick then
        record = record .. vote
      else
        local n = (size - SMALL_HEAD) / VOTE
        local cut = SMALL_HEAD + VOTE * cells_before(record, SMALL_HEAD, VOTE, n, tick)
        record = sub(record, 1, cut) .. vote .. sub(record, cut + 1)
      end
      local leaves = leaves_window_at(tick, shortest_window_of(tick))
      if leaves < due then due = leaves end
    end
  end
  if record == before then return end
  if due < booked_due then
    book(name, due)
    record = pack('>BI4', 0, due) .. sub(record, SMALL_HEAD + 1)
  end
  save(name, record)
  if (#record - SMALL_HEAD) / VOTE >= floor_of(name) then
    measure(record, false)
    publish(name)
  end
end

local function make_large(name, record)
  local changes = {}
  for at = SMALL_HEAD + 1, #record, VOTE do
    local tick = step_start((read('>I4', record, at)))
    changes[tick] = (changes[tick] or 0) + 1
  end
  start_page(page_name(name, 0), sub(record, SMALL_HEAD + 1))
  return retally(pack('>BI4I4I4', 1, read('>I4', record, 2), 1, 0), changes, 0)
end

local page_of_vote = {}

local function vote_large(name, record, first, last)
  local changes, earliest = {}, NEVER
  for at = first, last, VOTE do
    local tick, voter = read('>I4c6', votes, at)
    if tick >= oldest_alive then
      local own_page = page_of_vote[at]
      local page = pages[own_page]
      local found = page and find_vote(page, 0, voter)
      local old_tick = found and read('>I4', page, found) or -1
      if old_tick < tick then
        local vote = sub(votes, at, at + VOTE - 1)
        if found then
          save_page(own_page, sub(page, 1, found - 1) .. sub(page, found + VOTE) .. vote)
        elseif page then
          save_page(own_page, page .. vote)
        else
          start_page(own_page, vote)
        end
        tick = step_start(tick)
        changes[tick] = (changes[tick] or 0) + 1
        if old_tick >= oldest_alive then
          tick = step_start(old_tick)
          changes[tick] = (changes[tick] or 0) - 1
        end
        if tick < earliest then earliest = tick end
      end
    end
  end
  return earliest < NEVER and retally(record, changes, earliest)
end

local function add_pages(name, record)
  local page_count = read('>I4', record, 6)
  local voters = total_after(record, (#record - LARGE_HEAD) / TOTAL) - total_after(record, 0)
  if voters <= page_count * VOTES_PER_PAGE then return record end
  while voters > page_count * VOTES_PER_PAGE do
    add_page(name, page_count)
    page_count = page_count + 1
  end
  return sub(record, 1, 5) .. pack('>I4', page_count) .. sub(record, 10)
end

-- 1. Read the records, and then in one call every page that a vote will need.
local records = names[1] and call('HMGET', GRAMS, unpack(names)) or {}
local large, wanted, wanted_n, first = {}, {}, 0, 1
for i = 1, #names do
  local name, record, last = names[i], records[i] or EMPTY, first + (sizes[i] - 1) * VOTE
  local was_large = is_large(record)
  if not was_large and (#record - SMALL_HEAD) / VOTE + sizes[i] <= MOST_SMALL_VOTES then
    vote_small(name, record, first, last)
  else
    if not was_large then record = make_large(name, record) end
    local page_count = read('>I4', record, 6)
    local span = power_of_two_from(page_count)
    for at = first, last, VOTE do
      local own_page = page_name(name, page_number(read('>I3', votes, at + 4), page_count, span))
      page_of_vote[at] = own_page
      if pages[own_page] == nil then
        wanted_n = wanted_n + 1
        wanted[wanted_n], pages[own_page] = own_page, false
      end
    end
    large[#large + 1] = {name, record, first, last, was_large}
  end
  first = last + VOTE
end
if wanted_n > 0 then
  local found = call('HMGET', PAGES, unpack(wanted))
  for i = 1, wanted_n do pages[wanted[i]] = found[i] end
end

-- 2. Vote for the large grams.
for _, gram in ipairs(large) do
  local name, record, first_vote, last_vote, was_large = unpack(gram)
  local changed = vote_large(name, record, first_vote, last_vote)
  if changed or not was_large then renew(name, add_pages(name, changed or record), false) end
end

-- 3. Write the votes, the checkpoints and the writer's mark, all or none.
finish()
for _, checkpoint in ipairs(cmsgpack.unpack(ARGV[5])) do
  local source, offset, text = unpack(checkpoint)
  if offset >= (tonumber(call('HGET', STATE, 'offset:' .. source)) or 0) then
    call('HSET', STATE, 'offset:' .. source, offset, 'checkpoint:' .. source, text)
  end
end
if writer then call('HSET', STATE, writer, mark) end
return 1
