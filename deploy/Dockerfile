# One image for the gateway and every role. Build it from a team's folder, or from Bureau's own for the built-in team.
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
ENV ONNXRUNTIME_NODE_INSTALL=skip
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts
# It may hold a registry's token, and only this stage needs it.
RUN rm -f .npmrc
RUN ln -s "$(dirname "$(node -p "require.resolve('bureau/package.json')")")/dist/cli/main.js" bureau.js
# Files keep their modes from the build machine, and another user runs them.
RUN chmod -R a+rX .

FROM build AS models
ARG HF_ENDPOINT
RUN mkdir /models && BUREAU_CACHE_DIR=/models node bureau.js models && chmod -R a+rX /models

FROM ${NODE_IMAGE}
RUN install -d -o 1000 -g 1000 /data
COPY --from=models /models /models
COPY --from=build /app /app
WORKDIR /app
ENV NODE_ENV=production BUREAU_ENVIRONMENT=production BUREAU_CACHE_DIR=/models
USER 1000:1000
ENTRYPOINT ["node", "bureau.js"]
