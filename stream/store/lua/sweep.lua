#!lua flags=allow-oom
-- Takes one step of the sweep, if one is due. Dead votes change no count, so it is enough to
-- remove them now and then, and a writer that has read them first needn't start again. Returns how
-- long the sweep has been due (-1 if it isn't) and the time to the next tick, in ms.

local SWEPT_PER_STEP = 600
-- This much rest for each field keeps all shards' sweeps to about a thousandth of Redis's time.
local REST_MS = 16

local function next_sweep()
  local rest = (call('HLEN', GRAMS) + call('HLEN', PAGES)) * REST_MS / tick_ms
  return now + math.max(length[WINDOWS] / 60, math.min(length[WINDOWS], rest))
end

local function is_alive(large_record)
  for at = #large_record - CELL + 1, CELL, -CELL do
    if tick_at(large_record, at) >= oldest_alive then return true end
  end
  return false
end

local function trim(key, fields)
  for i = 1, #fields, 2 do
    local cells, at = fields[i + 1], 1
    if is_large(cells) then
      if not is_alive(cells) then at = #cells + 1 end
    else
      while at < #cells and tick_at(cells, at) < oldest_alive do at = at + CELL end
    end
    if at > #cells then
      call('HDEL', key, fields[i])
    elseif at > 1 then
      call('HSET', key, fields[i], cells:sub(at))
    end
  end
end

-- Returns the tick at which the next step is due.
local function sweep()
  if newest < oldest_alive then
    if call('UNLINK', GRAMS, PAGES) > 0 then call('HDEL', STATE, 'sweep') end
    return math.huge
  end
  local place = call('HGET', STATE, 'sweep')
  local due, in_pages, cursor = cmsgpack.unpack(place or cmsgpack.pack(next_sweep(), false, '0'))
  if due <= now then
    local key = in_pages and PAGES or GRAMS
    local found = call('HSCAN', key, cursor, 'COUNT', SWEPT_PER_STEP)
    trim(key, found[2])
    cursor = found[1]
    if cursor == '0' then
      if in_pages then due = next_sweep() end
      in_pages = not in_pages
    end
  elseif place then
    return due
  end
  call('HSET', STATE, 'sweep', cmsgpack.pack(due, in_pages, cursor))
  return due
end

local due = sweep()
finish()
call('XTRIM', FEED, 'MINID', redis_ms - feed_kept_ms)
if call('XLEN', FEED) == 0 or due == math.huge then call('DEL', FEED) end
return {due <= now and (now - due) * tick_ms or -1, tick_ms - (now_ms - epoch_ms) % tick_ms}
