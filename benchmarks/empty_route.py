"""The service's peer: a FastAPI route that does nothing, on Uvicorn with no access log."""

import sys

import uvicorn
from fastapi import FastAPI

app = FastAPI()


@app.get("/health/ready")
async def ready():
    return {}


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[1]), log_level="warning", access_log=False)
