-- What every script on a shard starts with: its keys and its time, in ticks (see cells.py).
--
-- Readers go by the clock. But nothing is removed on the word of a clock that has leapt ahead,
-- until it has kept to its new time for a while. So a short fault does no lasting harm.

local GRAMS, PAGES, FEED, STATE, FENCE = unpack(KEYS)
local call = redis.call

local generation, length, step, tick_ms, epoch_ms, leap_ms, proof_ms, feed_kept_ms,
  given_ms = cmsgpack.unpack(ARGV[1])
local WINDOWS, LEAP, PROOF = #length, leap_ms / tick_ms, proof_ms / tick_ms

local time = call('TIME')
local redis_ms = time[1] * 1000 + math.floor(time[2] / 1000)
local now_ms = given_ms or redis_ms
local clock = math.floor((now_ms - epoch_ms) / tick_ms)

local state = call('HMGET', STATE, 'now', 'leapt_to', 'feed', 'floor', 'newest')
local now, leapt_to = tonumber(state[1]) or clock, tonumber(state[2])
local was_misled, came_back = clock < now - LEAP, leapt_to and clock < leapt_to - LEAP
if was_misled then now = clock end
if came_back then leapt_to = nil end
if leapt_to and clock >= leapt_to + PROOF then now, leapt_to = leapt_to, nil end
if clock > now + LEAP then
  leapt_to = leapt_to or clock
else
  -- A small step back must not revive votes that have been removed.
  now, leapt_to = math.max(now, clock), nil
end

-- A vote is in window k while its tick is at or after horizon[k].
local function horizons_at(tick)
  local horizons = {}
  for k = 1, WINDOWS do horizons[k] = tick - length[k] - (tick - length[k]) % step[k] end
  return horizons
end
local horizon, shown_horizon = horizons_at(now), horizons_at(math.max(now, clock))
local oldest_alive = horizon[WINDOWS]

-- Votes may have been removed too soon, so all that Kafka has is counted again.
local function recount()
  for _, field in ipairs(call('HKEYS', STATE)) do
    if field == 'sweep' or field:find('^%a+:kafka:') or field:find('^loaded:') then
      call('HDEL', STATE, field)
    end
  end
end

local function save_clock()
  if was_misled then recount() end
  if was_misled or came_back then call('HSET', STATE, 'clock_fault', now_ms) end
  if now ~= tonumber(state[1]) then call('HSET', STATE, 'now', now) end
  if leapt_to == tonumber(state[2]) then return end
  if leapt_to then call('HSET', STATE, 'leapt_to', leapt_to) else call('HDEL', STATE, 'leapt_to') end
end
