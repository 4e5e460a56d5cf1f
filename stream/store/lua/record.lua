-- A gram's record: a header, then cells in order of time. Each cell starts with its tick.
--
--   small   0, due                        cells of (tick, voter): the votes themselves
--   large   1, due, page count, base      cells of (tick, running total of votes, from base)
--
-- Either way, a window's count is one binary search away. `due` is the tick of the gram's next
-- visit by expiry. A large gram keeps its votes in pages (pages.lua).

local SMALL_HEAD, LARGE_HEAD, VOTE, TOTAL = 5, 13, 10, 8
local MOST_SMALL_VOTES = 32
local WRITTEN_KIND = byte('w')

local function is_large(record)
  return byte(record, 1) == 1
end

-- How many of the first n cells are older than the tick.
local function cells_before(record, head, width, n, tick)
  local first = head + 1
  if n == 0 or read('>I4', record, first) >= tick then return 0 end
  local low, high = 1, n
  while low < high do
    local middle = (low + high - (low + high) % 2) / 2
    if read('>I4', record, first + middle * width) < tick then low = middle + 1 else high = middle end
  end
  return low
end

-- The running total of a large gram after n cells. The base sits where cell 0 would have it.
local function total_after(record, n)
  return (read('>I4', record, LARGE_HEAD + n * TOTAL - 3))
end

local counts = {}

-- Fills `counts`. Returns when they next change, and how many cells have left every window.
local function measure(record, large)
  local head, width = SMALL_HEAD, VOTE
  if large then head, width = LARGE_HEAD, TOTAL end
  local older = (#record - head) / width
  local total = large and total_after(record, older) or older
  local count, due = 0, NEVER
  for k = 1, WINDOWS do
    local outside = cells_before(record, head, width, older, horizon[k])
    if outside < older then
      local leaves = leaves_window_at(read('>I4', record, head + outside * width + 1), k)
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
  published[published_n + 1] = name
  for k = 1, WINDOWS do published[published_n + 1 + k] = counts[k] end
  published_n = published_n + 1 + WINDOWS
end

-- Where a voter's cell starts, among the votes that follow `head` bytes.
local function find_vote(votes, head, voter)
  local at = find(votes, voter, head + 5, true)
  while at and (at - head - 5) % VOTE ~= 0 do at = find(votes, voter, at + 1, true) end
  return at and at - 4
end

-- Saves a changed record without its dead cells, books its next visit, and tells readers if
-- they may know the gram. `visited` says that its booked visit has been used up.
local function renew(name, record, visited)
  local large = is_large(record)
  local due, dead = measure(record, large)
  local booked_due = visited and NEVER or read('>I4', record, 2)
  if large or (#record - SMALL_HEAD) / VOTE >= floor_of(name) then publish(name) end
  if counts[WINDOWS] == 0 then
    deleted[#deleted + 1] = name
    return
  end
  if due < booked_due then book(name, due) else due = booked_due end
  if large then
    local page_count = read('>I4', record, 6)
    save(name, pack('>BI4I4', 1, due, page_count) .. sub(record, LARGE_HEAD + dead * TOTAL - 3))
  else
    save(name, pack('>BI4', 0, due) .. sub(record, SMALL_HEAD + dead * VOTE + 1))
  end
end

-- Large grams count votes by step, so a vote belongs to the cell at the start of its step.
local function step_start(tick)
  return tick - tick % step[shortest_window_of(tick)]
end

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
    tick = step_start(tick)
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
