-- As much of a gram's record (see cells.py) as the scripts need.

local CELL, PLACES = 10, 2 ^ 24

local function tick_at(cells, at)
  return (struct.unpack('>I4', cells, at))
end

local function is_large(record)
  return tick_at(record, 1) == 0
end

-- Each page but the first is the upper half of an earlier one.
local function page_names_of(name, record)
  local names = {struct.pack('>sI3', name, 0)}
  for page = 1, struct.unpack('>I4', record, 7) - 1 do
    local _, level = math.frexp(page)
    names[page + 1] = struct.pack('>sI3', name, (2 * page + 1 - 2 ^ level) * PLACES / 2 ^ level)
  end
  return names
end
