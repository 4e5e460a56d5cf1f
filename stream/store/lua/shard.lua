-- What the scripts that change a shard have in common.

local last_change = state[3] or '0-0'
local floor = tonumber(state[4])
local newest = tonumber(state[5]) or 0

-- The fence lists the generations that may have keys here, so that none is left behind.
local function list_generation()
  call('HSETNX', FENCE, generation, '')
end

-- Makes a writer that has read from the shard start its part again.
local function end_lease()
  call('HDEL', STATE, 'lease')
end

-- Makes every reader load all again. None has this cursor, and every later change comes after it.
local function end_feed()
  call('DEL', FEED)
  last_change = string.format('%d-%d', redis_ms - 1, time[2] + 1000000)
  call('HSET', STATE, 'feed', last_change)
end

-- A shard keeps no time until it gets votes.
local function finish(gets_votes)
  -- Changes that were dated by a clock that was ahead would never be trimmed.
  if tonumber(last_change:match('%d+')) > redis_ms + leap_ms then end_feed() end
  if state[1] or gets_votes then save_clock() end
end
