-- A large gram's votes, spread by voter over small pages, so that a vote costs the same however
-- popular its gram is. Pages are added one at a time (linear hashing).
--
-- A page only answers "when did this voter last vote?". A dead vote in it means "never", so it
-- can wait for the sweep. Its votes are in the order of their arrival.

local VOTES_PER_PAGE = 24
local PAGE_NAME = '>sI3'

local function page_count_of(record)
  local page_count = read('>I4', record, 5)
  local _, exponent = math.frexp(page_count - 1)
  -- The second value is the power of two from there on.
  return page_count, 2 ^ exponent
end

-- `hash` is the voter's first three bytes.
local function page_of(name, hash, page_count, span)
  local number = hash % span
  return pack(PAGE_NAME, name, number < page_count and number or number - span / 2)
end

local function load_page(name)
  local page = pages[name]
  if page == nil then page = call('HGET', PAGES, name) end
  return page
end

-- Overwrites whatever an earlier life of the gram left under the new page's name.
local function add_page(name, page_count)
  local _, exponent = math.frexp(page_count)
  local span = 2 ^ exponent
  local source = pack(PAGE_NAME, name, page_count - span / 2)
  local page = load_page(source) or ''
  local staying, moving = {}, {}
  for at = 1, #page, VOTE do
    local to = read('>I3', page, at + 4) % span == page_count and moving or staying
    to[#to + 1] = sub(page, at, at + VOTE - 1)
  end
  pages[source] = #staying > 0 and concat(staying)
  pages[pack(PAGE_NAME, name, page_count)] = #moving > 0 and concat(moving)
end
