-- A gram's record is a run of 10-byte cells, in the order of their arrival. Each starts with a tick.
--
--   small   (tick, voter) for each vote
--   large   a head of (0, most cells, page count), then (tick, 0, running total of votes)
--
-- In a large gram, the total's rise or fall from the cell before is the votes gained or lost at
-- that tick. The votes themselves are in pages (pages.lua). Nothing here changes as the windows
-- slide: readers count the cells that are in each (cells.py).
--
-- Redis hashes every byte of each string that a script makes, so records are seldom copied.

local CELL, LARGE_CELL = 10, '>I4I2I4'
local PICK_KIND = byte('p')

local function is_large(record)
  return read('>I4', record) == 0
end

-- Whether the record may be at a floor. It takes a count to be sure, since some votes may be dead.
local function may_reach(name, record, least)
  return (#record / CELL >= least or is_large(record)) and byte(name) ~= PICK_KIND
end

local function publish(name, record)
  if may_reach(name, record, floor) then published[#published + 1] = name end
end

-- The count in the longest window.
local function voters_of(record)
  local large, voters, previous = record ~= '' and is_large(record), 0, 0
  for at = large and CELL + 1 or 1, #record, CELL do
    local tick, _, total = read(LARGE_CELL, record, at)
    if tick >= shown_horizon[WINDOWS] then voters = voters + (large and total - previous or 1) end
    previous = total
  end
  return voters
end

-- Where a voter's cell starts.
local function find_vote(votes, voter)
  local at = find(votes, voter, 5, true)
  while at and at % CELL ~= 5 do at = find(votes, voter, at + 1, true) end
  return at and at - 4
end

local function without_vote(votes, at)
  return sub(votes, 1, at - 1) .. sub(votes, at + CELL)
end

local function without_dead_front(votes)
  local at = 1
  while at < #votes and read('>I4', votes, at) < oldest_alive do at = at + CELL end
  return at == 1 and votes or sub(votes, at)
end

-- Votes that leave every window together can share a cell: the one at the start of their step.
local step_start = setmetatable({}, {__index = function(known, tick)
  local k = 1
  while k < WINDOWS and tick < horizon[k] do k = k + 1 end
  known[tick] = tick - tick % step[k]
  return known[tick]
end})

-- Adds votes, or takes them away, in a table by step start.
local function tally(changes, tick, votes)
  if tick >= oldest_alive then
    tick = step_start[tick]
    changes[tick] = (changes[tick] or 0) + votes
  end
end

-- The cells for a tally, going on from a total, and the total after them.
local function cells_for(changes, total)
  local cells = {}
  for tick, votes in pairs(changes) do
    if votes ~= 0 then
      total = total + votes
      cells[#cells + 1] = pack(LARGE_CELL, tick, 0, total)
    end
  end
  return concat(cells), total
end

-- A large record with the changes added, and its total. `folding` merges its cells by step.
local function retallied(record, changes, folding)
  local _, most_cells, page_count = read(LARGE_CELL, record)
  if not folding and #record < most_cells * CELL then
    local so_far = #record > CELL and read('>I4', record, #record - 3) or 0
    local cells, total = cells_for(changes, so_far)
    return record .. cells, total
  end
  local previous = 0
  for at = CELL + 1, #record, CELL do
    local tick, _, total = read(LARGE_CELL, record, at)
    tally(changes, tick, total - previous)
    previous = total
  end
  local cells, total = cells_for(changes, 0)
  -- Room for more cells makes each copy dearer, and the next fold later.
  most_cells = math.min(#cells / CELL * 2 + 16, 65535)
  return pack(LARGE_CELL, 0, most_cells, page_count) .. cells, total
end
