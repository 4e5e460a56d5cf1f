-- What every script on a shard starts with: its keys, its clock, its writes and the feed.
-- Time is in ticks (see ticks.py).

local GRAMS, PAGES, FEED, STATE = unpack(KEYS)
local call, pack, read = redis.call, struct.pack, struct.unpack
local byte, sub, find, concat = string.byte, string.sub, string.find, table.concat

local length, step, tick_ms, epoch_ms, given_ms = cmsgpack.unpack(ARGV[1])
local WINDOWS = #length
local FEED_KEPT_MS = 10000

local time = call('TIME')
local redis_ms = time[1] * 1000 + math.floor(time[2] / 1000)
local now_ms = given_ms or redis_ms
local state = call('HMGET', STATE, 'now', 'feed', 'floor', 'written_floor', 'newest')
-- A clock that steps back must not revive votes that have been removed.
local now = math.max(math.floor((now_ms - epoch_ms) / tick_ms), tonumber(state[1]) or 0)
local last_change = state[2] or '0-0'
local floor, written_floor = tonumber(state[3]) or math.huge, tonumber(state[4]) or math.huge
local newest = tonumber(state[5]) or 0

-- A vote is in window k while its tick is at or after horizon[k].
local horizon = {}
for k = 1, WINDOWS do
  horizon[k] = now - length[k] - (now - length[k]) % step[k]
end
local oldest_alive = horizon[WINDOWS]

-- Writes are gathered by field name, and sent together by finish(). False deletes a field.
local records, pages = {}, {}
-- The names of the changed grams that readers follow.
local published = {}

-- Lua's unpack fails near 8,000 values.
local function call_with_all(command, key, values)
  for first = 1, #values, 4000 do
    call(command, key, unpack(values, first, math.min(first + 3999, #values)))
  end
end

local function write(key, fields)
  local kept, kept_n, dropped = {}, 0, {}
  for name, value in pairs(fields) do
    if value then
      kept[kept_n + 1], kept[kept_n + 2], kept_n = name, value, kept_n + 2
    else
      dropped[#dropped + 1] = name
    end
  end
  call_with_all('HSET', key, kept)
  call_with_all('HDEL', key, dropped)
end

local function finish()
  write(GRAMS, records)
  write(PAGES, pages)
  if published[1] then
    -- Each change names the one before it, so that a reader can tell when it has missed one.
    local id = call('XADD', FEED, 'MINID', '~', redis_ms - FEED_KEPT_MS, '*',
      'after', last_change, 'names', cmsgpack.pack(published))
    call('HSET', STATE, 'feed', id)
  end
  if now ~= tonumber(state[1]) then call('HSET', STATE, 'now', now) end
end
