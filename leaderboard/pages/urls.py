"""Every page of the site."""

from django.urls import path

from leaderboard.pages import archive, board, lap, rooms, today

urlpatterns = [
    path("", today.today),
    path("boards/<board_id>", board.board),
    path("laps/<lap_id>", lap.lap),
    path("archive", archive.archive),
    path("rooms", rooms.rooms),
    path("rooms/<code>", rooms.room),
]
