-- The start of every ranking script. All members score 0, so they sort by their bytes.
--   ranks      sorted set of rows: sort key (8 bytes), player (4), country (2), bot (1), name
--   countries  sorted set of country and sort key
--   players    hash from player to country and sort key
--   state      hash of revision, origin, trusted_until (ms) and the sizes of the other three
local ranks, countries, players, state = unpack(KEYS)

local function sizes()
  return redis.call('ZCARD', ranks) .. ' ' .. redis.call('ZCARD', countries) .. ' '
    .. redis.call('HLEN', players)
end

local revision, origin, trusted_until, kept_sizes =
  unpack(redis.call('HMGET', state, 'revision', 'origin', 'trusted_until', 'sizes'))

-- A board that is new, or has lost a key to eviction, has to be built from the start.
if kept_sizes ~= sizes() then
  revision, trusted_until = '0', '0'
end
