-- Answers an Ask. Gives nothing if the board is not trusted, and the revision alone if known.
local now, known_revision, country, key, player, shift, limit, fill = unpack(ARGV)
if tonumber(trusted_until) <= tonumber(now) then return false end
if revision == known_revision then return {revision} end

local index, first, total = ranks, 0, nil
if country == '' then
  total = redis.call('ZCARD', ranks)
else
  index = countries
  first = redis.call('ZLEXCOUNT', countries, '-', '(' .. country)
  total = redis.call('ZLEXCOUNT', countries, '[' .. country, '(' .. country .. '\255')
end

if player ~= '' then
  local held = redis.call('HGET', players, player)
  if not held or (country ~= '' and held:sub(1, 2) ~= country) then
    return {revision, total, false, 0, {}}
  end
  key = held:sub(3)
end

local position = redis.call('ZLEXCOUNT', index, '-', '(' .. country .. key) - first
local start = position + shift
if fill == '1' then start = math.min(start, total - limit) end
start = math.max(0, start)

local rows, last = {}, math.min(start + limit, total) - 1
if last >= start then
  rows = redis.call('ZRANGE', index, first + start, first + last)
end
if country ~= '' then
  for i, entry in ipairs(rows) do
    rows[i] = redis.call('ZRANGEBYLEX', ranks, '[' .. entry:sub(3), '+', 'LIMIT', 0, 1)[1]
  end
end
return {revision, total, position, start, rows}
