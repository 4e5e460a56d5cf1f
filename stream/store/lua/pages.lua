-- A large gram's votes, spread by voter over small pages, so that a vote costs the same however
-- popular its gram is. A page only answers "when did this voter last vote?".
--
-- A voter's first three bytes are its place. A page holds a range of places, and is named for the
-- first. Pages are halved one at a time, from the lowest range up (linear hashing).

local PLACES = 2 ^ 24
local PAGE_NAME = '>sI3'

local function page_count_of(record)
  return (read('>I4', record, 7))
end

-- The width of a page that has yet to be halved in this round, and where the first such starts.
local function page_layout(page_count)
  local _, exponent = math.frexp(page_count)
  local whole_pages = 2 ^ (exponent - 1)
  local width = PLACES / whole_pages
  return width, (page_count - whole_pages) * width
end

-- The name of the page for a place, and the place at which the next page starts.
local function page_at(name, place, width, halved_below)
  if place < halved_below then width = width / 2 end
  local start = place - place % width
  return pack(PAGE_NAME, name, start), start + width
end

local function page_names_of(name, record)
  local names, place = {}, 0
  while place < PLACES do
    names[#names + 1], place = page_at(name, place, page_layout(page_count_of(record)))
  end
  return names
end

local function load_page(page_name)
  local page = pages[page_name]
  if page == nil then page = call('HGET', PAGES, page_name) end
  return page or ''
end

-- Overwrites whatever an earlier life of the gram left under the new page's name.
local function add_page(name, page_count)
  local width, start = page_layout(page_count)
  local lower_name, middle = pack(PAGE_NAME, name, start), start + width / 2
  local page, lower, upper = load_page(lower_name), {}, {}
  for at = 1, #page, CELL do
    local half = read('>I3', page, at + 4) < middle and lower or upper
    half[#half + 1] = sub(page, at, at + CELL - 1)
  end
  pages[lower_name] = #lower > 0 and concat(lower)
  pages[pack(PAGE_NAME, name, middle)] = #upper > 0 and concat(upper)
end
