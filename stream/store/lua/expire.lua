#!lua flags=allow-oom
-- Visits a few hundred of the grams and pages that are due.
-- Returns how long the next visit has been due (-1 if none is) and the time to the next tick, in ms.

local MOST_VISITS = 250

local gram_names, page_names, seen, visits, taken = {}, {}, {}, 0, 0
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
    for _, name in ipairs(names) do
      if not seen[name] then
        local list = is_page_name(name) and page_names or gram_names
        seen[name], list[#list + 1] = true, name
      end
    end
    visits, taken = visits + #names, taken + 1
  end
end
if taken > 0 then call('ZREMRANGEBYRANK', JOURNAL, 0, taken - 1) end

if gram_names[1] then
  for i, record in ipairs(call('HMGET', GRAMS, unpack(gram_names))) do
    -- A gram that was booked again for an earlier tick leaves a stale entry behind.
    if record and read('>I4', record, 2) <= now then renew(gram_names[i], record, true) end
  end
end
if page_names[1] then
  for i, page in ipairs(call('HMGET', PAGES, unpack(page_names))) do
    if page then sweep_page(page_names[i], page) end
  end
end
finish()

call('XTRIM', FEED, 'MINID', redis_ms - FEED_KEPT_MS)
if call('XLEN', FEED) == 0 or call('EXISTS', GRAMS) == 0 then call('DEL', FEED) end

local overdue_ms = -1
if waiting_since and waiting_since <= now then
  overdue_ms = math.max(0, now_ms - epoch_ms - waiting_since * tick_ms)
end
return {overdue_ms, tick_ms - (now_ms - epoch_ms) % tick_ms}
