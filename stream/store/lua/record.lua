-- A gram's record: cells in order of time, each starting with its tick, after any header.
--
--   hidden   (no header)                  cells of (tick, voter): the votes themselves
--   small    due                          the same
--   large    due, page count, 0, base     cells of (tick, running total of votes, from base)
--
-- The length tells which: a multiple of 10, 4 more than that, or odd. Either way, a window's count
-- is one binary search away. Readers follow small and large grams, so expiry visits those when
-- their counts are `due` to change. Hidden grams are under the floor, and wait for the sweep. A
-- large gram keeps its votes in pages (pages.lua).
--
-- Redis hashes every byte of each string that a script makes, so records are seldom copied.

local LARGE_HEAD, VOTE, TOTAL = 13, 10, 8
local MOST_SMALL_VOTES = 64
local WRITTEN_KIND = byte('w')

-- How many of the first n cells are older than the tick, and the tick of the cell after those.
local function cells_before(record, head, width, n, tick)
  if n == 0 then return 0 end
  local first = head + 1
  local next_tick = read('>I4', record, first)
  if next_tick >= tick then return 0, next_tick end
  local low, high = 1, n
  while low < high do
    local middle = (low + high - (low + high) % 2) / 2
    local found = read('>I4', record, first + middle * width)
    if found < tick then low = middle + 1 else high, next_tick = middle, found end
  end
  return low, next_tick
end

-- The running total of a large gram after n cells. The base sits where cell 0 would have it.
local function total_after(record, n)
  return (read('>I4', record, LARGE_HEAD + n * TOTAL - 3))
end

local counts = {}

-- Fills `counts`. Returns when they next change, and how many cells have left every window.
local function measure(record)
  local size = #record
  local large, head, width = size % 2 == 1, size % VOTE, VOTE
  if large then head, width = LARGE_HEAD, TOTAL end
  local older = (size - head) / width
  local total = large and total_after(record, older) or older
  local count, due = 0, NEVER
  for k = 1, WINDOWS do
    local outside, tick = cells_before(record, head, width, older, horizon[k])
    if outside < older then
      local leaves = tick - tick % step[k] + step[k] + length[k]
      if leaves < due then due = leaves end
      count = total - (large and total_after(record, outside) or outside)
      older = outside
    end
    counts[k] = count
  end
  return due, older
end

local function floor_of(name)
  return byte(name, 1) == WRITTEN_KIND and written_floor or floor
end

-- Adds the gram, with the counts last measured, to what readers are told.
local function publish(name)
  local n = published_n + 1
  published[n] = name
  for k = 1, WINDOWS do published[n + k] = counts[k] end
  published_n = n + WINDOWS
end

-- Where a voter's cell starts, among the votes that follow `head` bytes.
local function find_vote(votes, head, voter)
  local at = find(votes, voter, head + 5, true)
  while at and (at - head - 5) % VOTE ~= 0 do at = find(votes, voter, at + 1, true) end
  return at and at - 4
end

-- Saves a changed record without its dead cells, and books its next visit. Returns whether readers
-- need its counts. `visited` says that its booked visit has been used up.
local function renew(name, record, visited)
  local due, dead = measure(record)
  local count, head = counts[WINDOWS], #record % VOTE
  local large, was_shown = head % 2 == 1, head > 0
  if count == 0 then
    deleted[#deleted + 1] = name
    return was_shown
  end
  if not large and count < floor and count < floor_of(name) then
    save(name, sub(record, head + dead * VOTE + 1))
    return was_shown
  end

  local booked_due = was_shown and not visited and read('>I4', record) or NEVER
  if due < booked_due then
    book(name, due)
  elseif dead == 0 then
    save(name, record)
    return true
  else
    due = booked_due
  end
  if large then
    local header = pack('>I4c5', due, sub(record, 5, 9))
    save(name, header .. sub(record, LARGE_HEAD + dead * TOTAL - 3))
  else
    save(name, pack('>I4', due) .. sub(record, head + dead * VOTE + 1))
  end
  return true
end

-- Large grams count votes by step, so a vote belongs to the cell at the start of its step.
local step_start = setmetatable({}, {__index = function(known, tick)
  local k = 1
  while k < WINDOWS and tick < horizon[k] do k = k + 1 end
  known[tick] = tick - tick % step[k]
  return known[tick]
end})

local most_cells = 0
for k = 1, WINDOWS do most_cells = most_cells + 1.25 * length[k] / step[k] + 2 end

-- Applies changes (step start -> votes gained or lost, none before `earliest`) to a large gram.
-- Only the cells from `earliest` on are rewritten, until so many have aged into a longer window
-- that they are worth merging into its coarser steps.
local function retally(record, changes, earliest)
  local n = (#record - LARGE_HEAD) / TOTAL
  local untouched = n
  if n > most_cells then
    untouched = 0
  elseif n > 0 and read('>I4', record, #record - TOTAL + 1) >= earliest then
    untouched = n - 1
    if n > 1 and read('>I4', record, #record - 2 * TOTAL + 1) >= earliest then
      untouched = cells_before(record, LARGE_HEAD, TOTAL, n - 1, earliest)
    end
  end

  local base = total_after(record, untouched)
  local previous = base
  for at = LARGE_HEAD + untouched * TOTAL + 1, #record, TOTAL do
    local tick, total = read('>I4I4', record, at)
    tick = step_start[tick]
    changes[tick] = (changes[tick] or 0) + total - previous
    previous = total
  end

  local ticks = {}
  for tick, votes in pairs(changes) do
    if votes > 0 then ticks[#ticks + 1] = tick end
  end
  if ticks[2] then table.sort(ticks) end
  local kept = sub(record, 1, LARGE_HEAD + untouched * TOTAL)
  if untouched == 0 then
    -- Starting again from 0 keeps the running total within four bytes.
    base, kept = 0, sub(record, 1, LARGE_HEAD - 4) .. pack('>I4', 0)
  end
  for i = 1, #ticks do
    base = base + changes[ticks[i]]
    ticks[i] = pack('>I4I4', ticks[i], base)
  end
  return kept .. concat(ticks)
end
