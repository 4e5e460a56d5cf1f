#!lua
-- Casts a few hundred votes. Returns 1; or, with nothing cast, 0 if earlier votes may be missing
-- and 2 if the fence has moved.
--
-- ARGV[2]: grams, each one's number of votes, and each vote's tick and place.
-- ARGV[3]: the votes as cells. A gram's come in the order of their voters, no voter twice.
-- ARGV[4]: the writer's link (see writer.py).  ARGV[5]: checkpoints to save.  ARGV[6]: its fence.
-- ARGV[7]: the voters that a gram must have already, to get these.

local MOST_SMALL_VOTES, VOTES_PER_PAGE = 96, 40

list_generation()
if (call('HGET', FENCE, 'fence') or '') ~= ARGV[6] then return 2 end
if was_misled then
  finish()
  return 0
end

local writer, previous_mark, mark, starts = cmsgpack.unpack(ARGV[4])
if previous_mark then
  if call('HGET', STATE, writer) ~= previous_mark then return 0 end
else
  for source, offset in pairs(starts) do
    if (tonumber(call('HGET', STATE, 'offset:' .. source)) or 0) < offset then return 0 end
  end
end

local names, sizes, ticks, places = cmsgpack.unpack(ARGV[2])
local votes, least = ARGV[3], tonumber(ARGV[7])

-- The held votes with new ones, numbered `first` to `last`: the later of two by one voter stays.
local function merged(held, first, last, changes)
  local added, next_added = '', first
  for n = first, held == '' and 0 or last do
    -- Most voters are new. Their last bytes tell that soonest, since a page's share the first.
    local found = find(held, sub(votes, n * CELL - 2, n * CELL), 8, true)
      and find_vote(held, sub(votes, n * CELL - 5, n * CELL))
    if found then
      local tick = read('>I4', held, found)
      if tick < ticks[n] then
        held = without_vote(held, found)
      else
        added = added .. sub(votes, next_added * CELL - 9, n * CELL - CELL)
        tick, next_added = ticks[n], n + 1
      end
      if changes then tally(changes, tick, -1) end
    end
  end
  return held .. added .. sub(votes, next_added * CELL - 9, last * CELL)
end

local function made_large(name, record)
  local changes = {}
  for at = 1, #record, CELL do tally(changes, read('>I4', record, at), 1) end
  -- Not by way of `pages`, since it is read back at once.
  local first_page = pack(PAGE_NAME, name, 0)
  call('HDEL', PAGES, first_page)
  if record ~= '' then call('HSET', PAGES, first_page, record) end
  return (retallied(pack(LARGE_CELL, 0, 0, 1), changes))
end

-- One gram's pages that get votes, and each one's last vote. Reused from gram to gram.
local page_names, last_votes = {}, {}

local function voted_large(name, record, first, last)
  local changes, page_count = {}, page_count_of(record)
  local width, halved_below = page_layout(page_count)
  local visits, next_page = 0, 0
  for n = first, last do
    if places[n] >= next_page then
      visits = visits + 1
      page_names[visits], next_page = page_at(name, places[n], width, halved_below)
    end
    last_votes[visits] = n
    local tick = step_start[ticks[n]]
    changes[tick] = (changes[tick] or 0) + 1
  end
  local held = call('HMGET', PAGES, unpack(page_names, 1, visits))
  for i = 1, visits do
    local page = without_dead_front(held[i] or '')
    pages[page_names[i]] = merged(page, first, last_votes[i], changes)
    first = last_votes[i] + 1
  end

  local voters
  record, voters = retallied(record, changes)
  local needed = math.min(math.ceil(voters / VOTES_PER_PAGE), PLACES)
  if needed <= page_count then return record end
  for count = page_count, needed - 1 do add_page(name, count) end
  return sub(record, 1, 6) .. pack('>I4', needed) .. sub(record, CELL + 1)
end

-- 1. Vote.
local stored = names[1] and call('HMGET', GRAMS, unpack(names)) or {}
local last = 0
for i = 1, #names do
  local name, record, first = names[i], stored[i] or '', last + 1
  last = last + sizes[i]
  local first_tick = record ~= '' and read('>I4', record) or oldest_alive
  if least > 0 and voters_of(record) < least then
    record = stored[i]
  elseif first_tick == 0 then
    record = voted_large(name, record, first, last)
  else
    if first_tick < oldest_alive then record = without_dead_front(record) end
    if #record / CELL + sizes[i] <= MOST_SMALL_VOTES then
      record = merged(record, first, last)
    else
      record = voted_large(name, made_large(name, record), first, last)
    end
  end
  if record ~= stored[i] then
    records[name] = record
    publish(name, record)
  end
end

-- 2. Write the votes, the checkpoints and the writer's mark, all or none.
finish()
local latest = math.max(newest, unpack(ticks))
if latest > newest then call('HSET', STATE, 'newest', latest) end
for _, checkpoint in ipairs(cmsgpack.unpack(ARGV[5])) do
  local source, offset, text = unpack(checkpoint)
  if offset >= (tonumber(call('HGET', STATE, 'offset:' .. source)) or 0) then
    call('HSET', STATE, 'offset:' .. source, offset, 'checkpoint:' .. source, text)
  end
end
if names[1] then call('HINCRBY', STATE, 'writes', 1) end
call('HSET', STATE, writer, mark)
return 1
