#!lua
-- Renews or takes a place for each segment. Returns, for each: 2 if it has a place, 1 if it may be
-- counted without one, and 0 if all places are taken.
--
-- One voter can take only a few places, so that a few people can't keep new segments out.
-- ARGV[1]: the number of places. ARGV[2]: how many one voter may take. ARGV[3]: seconds that a
-- place is held. Then for each segment its name, and some of its voters, in 3 bytes each.

local SEGMENTS, TAKERS = KEYS[1], KEYS[2]
local places, each, held_s = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local now = tonumber(redis.call('TIME')[1])
for _, key in ipairs(KEYS) do redis.call('ZREMRANGEBYSCORE', key, '-inf', now) end

local function take_place(voters)
  for at = 1, #voters, 3 do
    for turn = 1, each do
      local taker = string.sub(voters, at, at + 2) .. turn
      if redis.call('ZADD', TAKERS, 'NX', now + held_s, taker) == 1 then return true end
    end
  end
  return false
end

local answers = {}
for i = 4, #ARGV, 2 do
  local has_place = redis.call('ZSCORE', SEGMENTS, ARGV[i])
  local has_room = redis.call('ZCARD', SEGMENTS) < places
  if has_place or has_room and take_place(ARGV[i + 1]) then
    redis.call('ZADD', SEGMENTS, now + held_s, ARGV[i])
    answers[#answers + 1] = 2
  else
    answers[#answers + 1] = has_room and 1 or 0
  end
end
return answers
