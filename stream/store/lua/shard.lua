-- A shard's writes and its feed.

local pack, read = struct.pack, struct.unpack
local byte, sub, find, concat = string.byte, string.sub, string.find, table.concat

local FEED_KEPT_MS = 10000

local last_change = state[3] or '0-0'
local floor = tonumber(state[4]) or math.huge
local newest = tonumber(state[5]) or 0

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

-- The fence lists the generations that may have keys here, so that none is left behind.
local function list_generation()
  call('HSETNX', FENCE, generation, '')
end

local function end_feed()
  call('DEL', FEED)
  if last_change == '0-0' then return end
  -- No reader has this cursor, and every later change comes after it.
  last_change = string.format('%d-%d', redis_ms - 1, time[2] + 1000000)
  call('HSET', STATE, 'feed', last_change)
end

local function finish()
  -- Changes that were dated by a clock that was ahead would never be trimmed.
  if tonumber(last_change:match('%d+')) > redis_ms + leap_ms then end_feed() end
  write(GRAMS, records)
  write(PAGES, pages)
  if published[1] then
    -- Each change names the one before it, so that a reader can tell when it has missed one.
    local id = call('XADD', FEED, 'MINID', '~', redis_ms - FEED_KEPT_MS, '*',
      'after', last_change, 'names', cmsgpack.pack(published))
    call('HSET', STATE, 'feed', id)
  end
  if not state[1] then
    if not next(records) then return end
    list_generation()
  end
  save_clock()
end
