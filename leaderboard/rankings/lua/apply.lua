-- Applies the changes that follow `from_revision`, unless another process has moved on since.
-- A change is a row, or a player's 4 bytes alone if their best is gone.
local from_origin, from_revision, to_revision, trust_until, keep_s = unpack(ARGV, 1, 5)
if origin ~= from_origin then revision = '0' end
if revision ~= from_revision then return 0 end
if revision == '0' then redis.call('UNLINK', ranks, countries, players) end

for i = 6, #ARGV do
  local row = ARGV[i]
  local player = #row == 4 and row or row:sub(9, 12)
  local held = redis.call('HGET', players, player)
  if held then
    -- Two players never share a key, since a lap has one driver.
    local key = held:sub(3)
    redis.call('ZREMRANGEBYLEX', ranks, '[' .. key, '(' .. key .. '\255')
    redis.call('ZREM', countries, held)
  end
  if #row == 4 then
    redis.call('HDEL', players, player)
  else
    held = row:sub(13, 14) .. row:sub(1, 8)
    redis.call('ZADD', ranks, 0, row)
    redis.call('HSET', players, player, held)
    if held:byte() ~= 0 then redis.call('ZADD', countries, 0, held) end
  end
end

redis.call('HSET', state, 'revision', to_revision, 'origin', from_origin,
  'trusted_until', trust_until, 'sizes', sizes())
for _, key in ipairs(KEYS) do redis.call('EXPIRE', key, keep_s) end
return 1
