#!lua flags=allow-oom
-- Visits a few hundred of the grams that are due or, if none is, takes a step of the sweep.
-- Returns how long more work has been due (-1 if none is) and the time to the next tick, in ms.

local MOST_VISITS = 400

local due_names, seen, visits, taken = {}, {}, 0, 0
local waiting_since
while not waiting_since do
  local entries = call('ZRANGE', JOURNAL, taken, taken + 7)
  if not entries[1] then break end
  for _, entry in ipairs(entries) do
    local _, due = cmsgpack.unpack_one(entry)
    if due > now or visits >= MOST_VISITS then
      waiting_since = due
      break
    end
    local _, names = cmsgpack.unpack(entry)
    for i = 1, #names do
      local name = names[i]
      if not seen[name] then
        visits = visits + 1
        seen[name], due_names[visits] = true, name
      end
    end
    taken = taken + 1
  end
end

local overdue_ms = -1
if taken > 0 then
  call('ZREMRANGEBYRANK', JOURNAL, 0, taken - 1)
  local records = call('HMGET', GRAMS, unpack(due_names))
  for i = 1, visits do
    local name, record = due_names[i], records[i]
    -- A gram that has since been hidden, or booked for an earlier tick, leaves a stale entry.
    if record and #record % VOTE > 0 and read('>I4', record) <= now then
      renew(name, record, true)
      publish(name)
    end
  end
  overdue_ms = math.max(0, now_ms - epoch_ms - (waiting_since or now) * tick_ms)
elseif sweep() then
  overdue_ms = 0
end
finish()

if newest < oldest_alive and overdue_ms < 0 then call('DEL', JOURNAL) end
call('XTRIM', FEED, 'MINID', redis_ms - FEED_KEPT_MS)
if call('XLEN', FEED) == 0 or overdue_ms < 0 and call('EXISTS', GRAMS) == 0 then call('DEL', FEED) end
return {overdue_ms, tick_ms - (now_ms - epoch_ms) % tick_ms}
