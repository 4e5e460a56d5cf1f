-- Dead votes in hidden grams and in pages change no count, so a scan removes them now and then.
-- That costs less, in time and memory, than a place in the journal for each.

local SWEPT_PER_STEP = 600
-- This much rest for each field keeps all shards' sweeps to about a thousandth of Redis's time.
local REST_MS = 16

local function next_sweep()
  local rest = (call('HLEN', GRAMS) + call('HLEN', PAGES)) * REST_MS / tick_ms
  return now + math.max(length[WINDOWS] / 60, math.min(length[WINDOWS], rest))
end

local function without_dead_front(votes)
  local at = 1
  while at < #votes and read('>I4', votes, at) < oldest_alive do at = at + VOTE end
  return at == 1 and votes or at < #votes and sub(votes, at)
end

local function trim(fields, are_pages)
  for i = 1, #fields, 2 do
    local name, votes = fields[i], fields[i + 1]
    local left = #votes % VOTE > 0 and votes or without_dead_front(votes)
    if left ~= votes then
      if are_pages then
        pages[name] = left
      elseif left then
        save(name, left)
      else
        deleted[#deleted + 1] = name
      end
    end
  end
end

-- Takes one step, if a sweep is due. Returns whether more are needed.
local function sweep()
  if newest < oldest_alive then
    if call('UNLINK', GRAMS, PAGES) > 0 then call('HDEL', STATE, 'sweep') end
    return false
  end
  local place = call('HGET', STATE, 'sweep')
  local due, in_pages, cursor = cmsgpack.unpack(place or cmsgpack.pack(next_sweep(), false, '0'))
  if due <= now then
    local found = call('HSCAN', in_pages and PAGES or GRAMS, cursor, 'COUNT', SWEPT_PER_STEP)
    trim(found[2], in_pages)
    cursor = found[1]
    if cursor == '0' then
      if in_pages then due = next_sweep() end
      in_pages = not in_pages
    end
  elseif place then
    return false
  end
  call('HSET', STATE, 'sweep', cmsgpack.pack(due, in_pages, cursor))
  return due <= now
end
