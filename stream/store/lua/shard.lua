-- What every script on a shard starts with: its keys, its clock, the journal and the feed.
-- Time is in ticks (see ticks.py).

local GRAMS, PAGES, JOURNAL, FEED, STATE = unpack(KEYS)
local call, pack, read = redis.call, struct.pack, struct.unpack
local byte, sub, find, concat = string.byte, string.sub, string.find, table.concat

local length, step, tick_ms, epoch_ms, given_ms = cmsgpack.unpack(ARGV[1])
local WINDOWS = #length
local NEVER = 2 ^ 32 - 1
local FEED_KEPT_MS = 10000

local time = call('TIME')
local redis_ms = time[1] * 1000 + math.floor(time[2] / 1000)
local now_ms = given_ms or redis_ms
local state = call('HMGET', STATE, 'now', 'feed', 'floor', 'written_floor', 'newest')
-- A clock that steps back must not revive votes that have been removed.
local now = math.max(math.floor((now_ms - epoch_ms) / tick_ms), tonumber(state[1]) or 0)
local last_change = state[2] or '0-0'
local floor, written_floor = tonumber(state[3]) or NEVER, tonumber(state[4]) or NEVER
local newest = tonumber(state[5]) or 0

-- A vote is in window k while its tick is at or after horizon[k].
local horizon = {}
for k = 1, WINDOWS do
  horizon[k] = now - length[k] - (now - length[k]) % step[k]
end
local oldest_alive = horizon[WINDOWS]

-- Lua's unpack fails near 8,000 values.
local function call_with_all(command, key, values)
  for first = 1, #values, 4000 do
    call(command, key, unpack(values, first, math.min(first + 3999, #values)))
  end
end

-- Writes are gathered, and sent together by finish().
local saved, saved_n, deleted, booked, published, published_n = {}, 0, {}, {}, {}, 0
-- By name. False if there is no such page, or if it is to go.
local pages = {}

local function save(name, record)
  saved[saved_n + 1], saved[saved_n + 2], saved_n = name, record, saved_n + 2
end

-- Asks expiry to visit a gram at a tick.
local function book(name, due)
  local names = booked[due]
  if names then names[#names + 1] = name else booked[due] = {name} end
end

local function finish()
  call_with_all('HSET', GRAMS, saved)
  call_with_all('HDEL', GRAMS, deleted)

  local kept, kept_n, dropped = {}, 0, {}
  for name, page in pairs(pages) do
    if page then
      kept[kept_n + 1], kept[kept_n + 2], kept_n = name, page, kept_n + 2
    else
      dropped[#dropped + 1] = name
    end
  end
  call_with_all('HSET', PAGES, kept)
  call_with_all('HDEL', PAGES, dropped)

  local entries = {}
  for due, names in pairs(booked) do
    entries[#entries + 1] = due
    entries[#entries + 1] = cmsgpack.pack(due, names)
  end
  call_with_all('ZADD', JOURNAL, entries)

  if published_n > 0 then
    -- Each change names the one before it, so that a reader can tell when it has missed one.
    local id = call('XADD', FEED, 'MINID', '~', redis_ms - FEED_KEPT_MS, '*',
      'after', last_change, 'counts', cmsgpack.pack(published))
    call('HSET', STATE, 'feed', id)
  end
  if now ~= tonumber(state[1]) then call('HSET', STATE, 'now', now) end
end
