FROM python:3.11-slim

WORKDIR /usr/src/rally
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY rally rally
COPY leaderboard leaderboard
COPY trackgen trackgen
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --uid 10001 --create-home rally

USER 10001
WORKDIR /home/rally
EXPOSE 8000
CMD ["rally", "serve", "--host", "0.0.0.0"]
