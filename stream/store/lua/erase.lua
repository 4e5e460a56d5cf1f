#!lua flags=allow-oom
-- Removes the grams named in ARGV[2], with all their votes.

for k = 1, WINDOWS do counts[k] = 0 end
for _, name in ipairs(cmsgpack.unpack(ARGV[2])) do
  local record = call('HGET', GRAMS, name)
  if record then
    for number = 0, #record % 2 == 1 and page_count_of(record) - 1 or -1 do
      pages[pack(PAGE_NAME, name, number)] = false
    end
    deleted[#deleted + 1] = name
    if #record % VOTE > 0 then publish(name) end
  end
end
finish()
return #deleted
