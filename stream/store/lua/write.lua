#!lua
-- Writes some grams that were merged under a lease, all or none. Returns 0 if the lease has ended.
--
-- ARGV[1]: the lease, its next name, the fence, and whether these are votes cast. After a part's
-- last write there is no next name, and the writer, its mark and its checkpoints follow.
-- ARGV[2], ARGV[3]: records and pages, as names and values in turn. An empty value deletes.
-- ARGV[4], ARGV[5]: names and numbers for the feed.

local GRAMS, PAGES, FEED, STATE, FENCE = unpack(KEYS)
local call = redis.call
local lease, next_lease, fence, is_cast, kept_ms, writer, mark, checkpoints =
  cmsgpack.unpack(ARGV[1])

local holder, last_change = unpack(call('HMGET', STATE, 'lease', 'feed'))
if holder ~= lease then return 0 end
if fence and (call('HGET', FENCE, 'fence') or '') ~= fence then
  call('HDEL', STATE, 'lease')
  return 0
end

local function write(key, packed)
  if packed == '' then return end
  local fields = cmsgpack.unpack(packed)
  -- Lua's unpack fails near 8,000 values.
  for first = 1, #fields, 4000 do
    call('HSET', key, unpack(fields, first, math.min(first + 3999, #fields)))
  end
  for value = 2, #fields, 2 do
    if fields[value] == '' then call('HDEL', key, fields[value - 1]) end
  end
end

write(GRAMS, ARGV[2])
write(PAGES, ARGV[3])
if ARGV[4] ~= '' then
  -- Each change names the one before it, so that a reader can tell when it has missed one.
  local id = call('XADD', FEED, 'MINID', '~', call('TIME')[1] * 1000 - kept_ms, '*',
    'after', last_change or '0-0', 'grams', ARGV[4], 'numbers', ARGV[5])
  call('HSET', STATE, 'feed', id)
end
if is_cast then call('HINCRBY', STATE, 'writes', 1) end
if next_lease then
  call('HSET', STATE, 'lease', next_lease)
  return 1
end

call('HDEL', STATE, 'lease')
if writer then call('HSET', STATE, writer, mark) end
for _, checkpoint in ipairs(checkpoints) do
  local source, offset, text = unpack(checkpoint)
  if offset >= (tonumber(call('HGET', STATE, 'offset:' .. source)) or 0) then
    call('HSET', STATE, 'offset:' .. source, offset, 'checkpoint:' .. source, text)
  end
end
return 1
