-- A large gram's votes, spread by voter over small pages, so that a vote costs the same however
-- popular its gram is. Pages are added one at a time (linear hashing).
--
-- A page only answers "when did this voter last vote?". A dead vote in it means "never", so it
-- can wait for the page's own, rare, visit by expiry.

local VOTES_PER_PAGE = 16

local function page_name(name, number)
  return pack('>sI3', name, number)
end

local function is_page_name(name)
  return byte(name, -4) == 0
end

local function power_of_two_from(n)
  local _, exponent = math.frexp(n - 1)
  return 2 ^ exponent
end

-- `hash` is the voter's first three bytes, and `span` is power_of_two_from(page_count).
local function page_number(hash, page_count, span)
  local number = hash % span
  return number < page_count and number or number - span / 2
end

local function load_page(name)
  local page = pages[name]
  if page == nil then page = call('HGET', PAGES, name) end
  return page
end

local function save_page(name, page)
  pages[name], changed_pages[name] = page, page
end

-- Drops a page's dead votes, and books its next visit: when all its votes will be dead, or
-- sooner if the oldest would by then have been dead for half a window.
local function sweep_page(name, page)
  local runs, run_start, oldest, newest = {}, 1, NEVER, 0
  for at = 1, #page, VOTE do
    local tick = read('>I4', page, at)
    if tick < oldest_alive then
      if at > run_start then runs[#runs + 1] = sub(page, run_start, at - 1) end
      run_start = at + VOTE
    else
      if tick < oldest then oldest = tick end
      if tick > newest then newest = tick end
    end
  end
  if oldest == NEVER then return save_page(name, false) end
  if run_start > 1 then save_page(name, concat(runs) .. sub(page, run_start)) end
  book(name, leaves_window_at(math.min(newest, oldest + math.floor(length[WINDOWS] / 2)), WINDOWS))
end

-- Overwrites whatever an earlier life of the gram left under this name.
local function start_page(name, votes)
  save_page(name, votes)
  sweep_page(name, votes)
end

local function add_page(name, page_count)
  local span = power_of_two_from(page_count + 1)
  local source = page_name(name, page_count - span / 2)
  local page = load_page(source) or ''
  local staying, moving = {}, {}
  for at = 1, #page, VOTE do
    local to = read('>I3', page, at + 4) % span == page_count and moving or staying
    to[#to + 1] = sub(page, at, at + VOTE - 1)
  end
  if moving[1] then save_page(source, concat(staying)) end
  start_page(page_name(name, page_count), concat(moving))
end
