#!lua flags=allow-oom
-- Removes the grams named in ARGV[2], with all their votes.

for k = 1, WINDOWS do counts[k] = 0 end
for _, name in ipairs(cmsgpack.unpack(ARGV[2])) do
  local record = call('HGET', GRAMS, name)
  if record then
    for number = 0, is_large(record) and read('>I4', record, 6) - 1 or -1 do
      save_page(page_name(name, number), false)
    end
    deleted[#deleted + 1] = name
    publish(name)
  end
end
finish()
return #deleted
