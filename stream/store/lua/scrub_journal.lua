#!lua flags=allow-oom
-- One step of a scan that takes removed grams out of the journal, which would otherwise hold
-- their text until they were due. ARGV[2]: the cursor.

local cursor, entries = unpack(call('ZSCAN', JOURNAL, ARGV[2], 'COUNT', 10))
for i = 1, #entries, 2 do
  local due, names = cmsgpack.unpack(entries[i])
  local kept = {}
  for _, name in ipairs(names) do
    if call('HEXISTS', GRAMS, name) == 1 then kept[#kept + 1] = name end
  end
  if #kept < #names then
    call('ZREM', JOURNAL, entries[i])
    if kept[1] then call('ZADD', JOURNAL, due, cmsgpack.pack(due, kept)) end
  end
end
return {cursor, 0, 0}
