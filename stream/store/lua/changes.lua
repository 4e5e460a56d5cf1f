#!lua flags=no-writes
-- The changes that follow change ARGV[1], for a reader whose floor is ARGV[2].
-- Returns nothing if some are gone, or else: the last one given, whether more wait, and each
-- change's names and numbers.

local FEED, STATE = KEYS[3], KEYS[4]
local latest, floor = unpack(redis.call('HMGET', STATE, 'feed', 'floor'))
if not floor or tonumber(floor) > tonumber(ARGV[2]) then return {} end
if (latest or '0-0') == ARGV[1] then return {ARGV[1], 0} end

local entries = redis.call('XRANGE', FEED, '(' .. ARGV[1], '+', 'COUNT', 128)
if not entries[1] or entries[1][2][2] ~= ARGV[1] then return {} end
local last = entries[#entries][1]
local reply = {last, last == latest and 0 or 1}
for i, entry in ipairs(entries) do
  reply[2 * i + 1], reply[2 * i + 2] = entry[2][4], entry[2][6]
end
return reply
