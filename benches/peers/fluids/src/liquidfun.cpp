// A tank of LiquidFun's water, behind a C interface.

#include <box2d/box2d.h>
#include <box2d/b2_particle_system.h>

extern "C" {

// `walls` has the centre and the half extents of each box.
b2World* tank_new(const b2Vec2* points, int count, const b2Vec2* walls, int wall_count, float spacing, float pressure) {
    b2World* world = new b2World(b2Vec2(0.0f, -10.0f));
    b2BodyDef fixed;
    b2Body* ground = world->CreateBody(&fixed);
    b2ParticleSystemDef def;
    def.radius = 0.5f * spacing / b2_particleStride;
    def.pressureStrength = pressure;
    for (int wall = 0; wall < wall_count; wall++) {
        b2PolygonShape box;
        box.SetAsBox(walls[2 * wall + 1].x, walls[2 * wall + 1].y, walls[2 * wall], 0.0f);
        ground->CreateFixture(&box, 0.0f);
    }
    b2ParticleSystem* system = world->CreateParticleSystem(&def);
    for (int index = 0; index < count; index++) {
        b2ParticleDef particle;
        particle.position = points[index];
        system->CreateParticle(particle);
    }
    return world;
}

void tank_step(b2World* world, float dt, int iterations) { world->Step(dt, 8, 3, iterations); }

const b2Vec2* tank_positions(b2World* world) { return world->GetParticleSystemList()->GetPositionBuffer(); }

void tank_free(b2World* world) { delete world; }
}
